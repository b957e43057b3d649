import { catalogue } from "../../kit";

export const t = catalogue(
  {
    title: "Events",
    filter: "Filter by type or text",
    none: "No event matches.",
    older: (n: number) => `Show older (${n})`,
  },
  {
    title: "事件",
    filter: "按类型或内容筛选",
    none: "没有匹配的事件。",
    older: (n) => `显示更早的（${n}）`,
  },
);
