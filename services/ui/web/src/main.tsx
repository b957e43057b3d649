import "./theme.css";
import "./ui/controls.css";
import "./ui/dialog.css";
import { render } from "preact";
import { App } from "./app/App";
import { redeemLink } from "./app/signin";

await redeemLink();
addEventListener("hashchange", () => void redeemLink());
render(<App />, document.body);
