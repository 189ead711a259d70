import type { Actor } from "@/lib/auth/audit";
import { issuesError } from "@/lib/base/errors";
import { inWorker } from "@/lib/base/worker";
import type { ServerRecord } from "@/lib/db/servers";
import type { Drafts } from "@/lib/drafts/drafts";
import { allowHost } from "@/lib/import/allow-host";
import { download, webUrl } from "@/lib/import/download";
import { type OwnServices, ownListeners } from "@/lib/sandbox/surroundings";
import type { Hosts } from "@/lib/settings/hosts";
import type { OpenApiOptions } from "./convert";
import type { WorkerAnswer, WorkerTask } from "./worker";

/** Each method returns an OpenApiImport as JSON. With a server, that says what the description would change in its draft. */
export class OpenApiImports {
  readonly #drafts: Drafts;
  readonly #hosts: Hosts;
  readonly #own: OwnServices;

  constructor(drafts: Drafts, hosts: Hosts, own: OwnServices) {
    this.#drafts = drafts;
    this.#hosts = hosts;
    this.#own = own;
  }

  /** A large file takes seconds, so it is read off the gateway's thread. */
  async fromBytes(bytes: Uint8Array, server: ServerRecord | undefined, options: OpenApiOptions): Promise<string> {
    const definition = server && (await this.#drafts.read(server)).definition;
    const draft = definition && {
      apis: definition.apis,
      allowedHosts: definition.allowedHosts,
      env: definition.env,
      tools: definition.tools,
      files: definition.files,
    };
    const task: WorkerTask = { ...options, bytes, draft };
    const answer = await inWorker<WorkerAnswer>("openapi-worker", task, "The file cannot be read");
    if ("issues" in answer) throw issuesError("invalid", "It cannot be imported.", answer.issues);
    return answer.json;
  }

  /** `approver` approves the address's host for the server, once the file has been read from it. */
  async fromUrl(
    text: string,
    server: ServerRecord | undefined,
    approver: Actor | undefined,
    signIn?: string,
  ): Promise<string> {
    const url = webUrl(text.trim());
    const network = server && approver ? await this.#hosts.settingsFor(server, url.host, true) : server;
    const approvedHosts = network?.privateNetwork ? network.approvedHosts : [];
    const file = await download(url, { approvedHosts, ownListeners: await ownListeners(this.#own) });
    const imported = await this.fromBytes(file.bytes, server, { address: file.url.href, signIn });
    if (server && approver) await allowHost({ drafts: this.#drafts, hosts: this.#hosts }, server, url.host, approver);
    return imported;
  }
}
