import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import type { Mode } from "../src/event.gen";
import { request } from "../src/stack/http";
import { encode, type Op, type Reply, type Request } from "../src/stack/ops";
import { binary } from "./build";

/** One reply of the scripted model. The Nth reply of a session is the Nth of the script. */
export interface Scripted {
  reasoning?: string;
  text?: string;
  calls?: { tool: string; args: object }[];
  /** For each streamed word. */
  delay_ms?: number;
}

export interface Setup {
  /** Without one, and without provider variables in `env`, there is no model. */
  script?: Scripted[];
  /** The text of config.toml. */
  config?: string;
  /** Files to put in the workspace, by path. */
  files?: Record<string, string>;
  env?: Record<string, string>;
}

interface Service {
  name: string;
  pid: number;
  addr: string;
}

/** The real binary, in a home and a workspace of its own, on free ports. */
export class Stack {
  private readonly root = realpathSync(mkdtempSync(join(tmpdir(), "muyu-")));
  readonly home = join(this.root, "home");
  readonly folder = join(this.root, "project");
  url = "";
  token = "";
  /** What the processes have printed. */
  log = "";
  private readonly env: NodeJS.ProcessEnv;
  private supervisor?: ChildProcess;

  constructor({ script, config = "", files = {}, env }: Setup) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(MUYU|DEEPSEEK)_/.test(name));
    this.env = { ...Object.fromEntries(inherited), MUYU_HOME: this.home, ...env };
    for (const service of ["UI", "BUS", "AGENT", "RUNNER", "ADAPTER"]) this.env[`MUYU_PORT_${service}`] = "0";
    mkdirSync(this.folder);
    write(join(this.home, "config.toml"), config);
    for (const [path, text] of Object.entries(files)) write(join(this.folder, path), text);
    if (script) {
      this.env.MUYU_SCRIPT = join(this.root, "script.jsonl");
      write(this.env.MUYU_SCRIPT, script.map((reply) => JSON.stringify(reply)).join("\n"));
    }
  }

  /** Starts the stack. After `down`, it comes back at the same address. */
  async up() {
    const supervisor = (this.supervisor = spawn(binary, ["up", "--no-open"], { cwd: this.folder, env: this.env }));
    for (const output of [supervisor.stdout, supervisor.stderr])
      output.on("data", (text) => (this.log += String(text)));
    const ready = async () => (await this.services().catch(() => [])).filter((s) => s.pid > 0).length;
    await expect.poll(ready, { intervals: [50, 100] }).toBe(6);
    this.url = `http://${(await this.services()).find((s) => s.name === "ui")?.addr ?? ""}`;
    this.env.MUYU_PORT_UI = new URL(this.url).port;
    this.token = (await this.cli("token", "--scope", "owner")).trim();
  }

  async down(signal: NodeJS.Signals = "SIGTERM") {
    if (this.supervisor?.kill(signal)) await once(this.supervisor, "close");
    this.supervisor = undefined;
  }

  async remove() {
    await this.down();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  async services(): Promise<Service[]> {
    return (JSON.parse(await this.cli("status", "--json")) as { services: Service[] }).services;
  }

  /** Runs a command of the binary in the workspace, and gives what it printed. */
  async cli(...args: string[]): Promise<string> {
    return (await promisify(execFile)(binary, args, { cwd: this.folder, env: this.env })).stdout;
  }

  async call<O extends Op>(op: O, fields: Request<O>): Promise<Reply<O>> {
    const { path, ...options } = encode(op, fields);
    return (await (await request(this.token, this.url + path, options)).json()) as Reply<O>;
  }

  /** Starts a session in the workspace, and gives its id. */
  async session(mode: Mode = "full"): Promise<string> {
    return (await this.call("session.start", { cwd: this.folder, mode })).session;
  }
}

function write(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
