import { catalogue } from "../../kit";

export const t = catalogue(
  {
    title: "Events",
    timeline: "Time in the last turns",
    lanes: { model: "Model", tools: "Tools", you: "Waiting for you" },
    services: "Services",
    stopped: "is not running",
    silent: "The services are not answering.",
    filter: "Filter by type or text",
    none: "No event matches.",
    older: (n: number) => `Show older (${n})`,
  },
  {
    title: "事件",
    timeline: "最近几轮的耗时",
    lanes: { model: "模型", tools: "工具", you: "等你处理" },
    services: "服务",
    stopped: "未运行",
    silent: "服务没有响应。",
    filter: "按类型或内容筛选",
    none: "没有匹配的事件。",
    older: (n) => `显示更早的（${n}）`,
  },
);
