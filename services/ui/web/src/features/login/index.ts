import { catalogue, lazy, type Feature } from "../../kit";

const t = catalogue({ title: "Sign-in" }, { title: "登录" });

export default {
  pages: [
    {
      id: "login",
      order: 80,
      icon: "key",
      title: () => t.title,
      view: lazy(async () => (await import("./Logins")).Logins),
    },
  ],
  firstRun: lazy(async () => (await import("./FirstRun")).FirstRun),
} satisfies Feature;
