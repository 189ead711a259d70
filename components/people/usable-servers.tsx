import { type ReactNode, useState } from "react";
import { useStudioData } from "@/components/api/studio-data";
import type { UsableServer } from "@/components/api/types";
import { cloudObstacle, snippets } from "@/components/connect/snippets";
import { Copyable } from "@/components/ui/copy";
import { Select } from "@/components/ui/inputs";
import { List, Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";

/** A program cannot sign in by itself. */
const PROGRAMS = /^(TypeScript|Python)/;

function ServerLine({ server: { name, title, description, url } }: { server: UsableServer }): ReactNode {
  const [host, setHost] = useState("");
  const ways = snippets(name, url, undefined).filter(
    (each) => !PROGRAMS.test(each.host) && !(each.cloud && cloudObstacle(url)),
  );
  const chosen = ways.find((each) => each.host === host);
  return (
    <li className="space-y-2 px-4 py-3">
      <div className="flex items-start gap-3">
        <div className="wrap-anywhere min-w-0 flex-1">
          <h3 className="font-medium">{title ?? name}</h3>
          <p className="text-muted empty:hidden">{description}</p>
        </div>
        <Select
          aria-label={`Connect ${name} to`}
          className="shrink-0"
          value={host}
          onChange={({ target }) => setHost(target.value)}
        >
          <option value="">Any client</option>
          {ways.map((each) => (
            <option key={each.host}>{each.host}</option>
          ))}
        </Select>
      </div>
      {chosen && <p className="text-muted text-xs">{chosen.where}</p>}
      <Copyable label={chosen ? `${chosen.host} set-up for ${name}` : `URL of ${name}`} text={chosen?.text ?? url} />
    </li>
  );
}

export function UsableServers(): ReactNode {
  return (
    <Section
      title="Servers that you can use"
      lead="Paste a URL into Claude, ChatGPT or another client, and sign in when it asks."
    >
      <Loaded query={useStudioData("me")}>
        {({ servers }) =>
          servers.length === 0 ? (
            <p className="text-muted">
              None yet. A server is listed here once it is published with OAuth and admits you.
            </p>
          ) : (
            <List>
              {servers.map((server) => (
                <ServerLine key={server.name} server={server} />
              ))}
            </List>
          )
        }
      </Loaded>
    </Section>
  );
}
