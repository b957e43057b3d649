// All that a feature needs from the rest of the dashboard. See "Adding a feature" in docs/dashboard.md.

export type { Card, CardProps, Command, Feature, Page, Pane, PaneProps } from "./app/feature";
export { navigate, pageLink, route, sessionLink } from "./app/route";
export { call, send, type Op, type Reply, type Request } from "./stack/call";
export type { Conversation } from "./stack/conversation";
export { ApiError } from "./stack/http";
export type { EventOf, LogEvent } from "./stack/log";
export { useQuery } from "./stack/query";
export type { Call } from "./stack/row";
export type { Session } from "./stack/session";
export { speaker } from "./stack/speaker";
export { online, onDelta, onEvent, replayLive } from "./stack/stream";
export { catalogue, language } from "./text/catalogue";
export * as format from "./text/format";
export { Code } from "./ui/Code";
export { CopyButton } from "./ui/CopyButton";
export { Dialog } from "./ui/Dialog";
export { ExternalLink } from "./ui/ExternalLink";
export { Form } from "./ui/Form";
export { Icon, IconButton } from "./ui/Icon";
export { composing } from "./ui/keys";
export { lazy } from "./ui/lazy";
export { Markdown } from "./ui/Markdown";
export { useNow } from "./ui/now";
export { Output } from "./ui/Output";
export { showPopup, type PopupProps } from "./ui/popup";
export { stored } from "./ui/stored";
export { attempt, toast } from "./ui/toast";
