import { AppBridge, type McpUiHostContext, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Notice } from "@/components/ui/states";
import { useIsDark } from "@/components/ui/theme";
import type { JsonObject } from "@/runtime/definition/json";
import type { ViewRequests } from "./use-view-requests";

export interface ViewDocument {
  html: string;
  csp?: Partial<Record<"connectDomains" | "resourceDomains" | "frameDomains", unknown>>;
}

interface ViewFrameProps extends ViewDocument {
  /** The call that the view shows. An HTML resource has none. */
  call?: { args: JsonObject; result: JsonObject };
  requests: ViewRequests;
}

const [FIRST_HEIGHT, MOST_HEIGHT] = [280, 640];
const COLOURS = {
  ...{ "background-primary": "page", "background-secondary": "hover", "border-primary": "line" },
  ...{ "text-primary": "ink", "text-secondary": "muted", "text-info": "accent", "text-danger": "bad" },
};

/** The studio's own colours, under the names that the extension gives them. */
function contextFor(frame: HTMLElement, isDark: boolean): McpUiHostContext {
  const colourOf = (name: string): string => {
    frame.style.color = `var(--color-${name})`;
    return getComputedStyle(frame).color;
  };
  const variables = Object.fromEntries(
    Object.entries(COLOURS).map(([theirs, ours]) => [`--color-${theirs}`, colourOf(ours)]),
  );
  return {
    theme: isDark ? "dark" : "light",
    styles: { variables: variables as never },
    displayMode: "inline",
    availableDisplayModes: ["inline"],
    containerDimensions: { maxHeight: MOST_HEIGHT },
    locale: navigator.language,
    platform: "web",
  };
}

const textsIn = (list: unknown): string[] => (Array.isArray(list) ? list.map(String) : []);

/** Shows one document through the extension's own host bridge. Give it a new key for another document or call. */
export default function ViewFrame({ html, csp = {}, call, requests }: ViewFrameProps): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const bridge = useRef<AppBridge>(undefined);
  const [height, setHeight] = useState(FIRST_HEIGHT);
  const [blocked, setBlocked] = useState<string[]>([]);
  const isDark = useIsDark();

  const open = useEffectEvent((element: HTMLIFrameElement, signal: AbortSignal): AppBridge => {
    const inner = element.contentWindow as Window;
    const opened = new AppBridge(
      null,
      { name: "mortise-playground", version: "1.0.0" },
      { openLinks: {}, serverTools: {}, serverResources: {}, logging: {}, message: { text: {} } },
      { hostContext: contextFor(element, isDark) },
    );
    opened.oncalltool = requests.callTool;
    opened.onreadresource = requests.readResource;
    opened.onopenlink = requests.openLink;
    opened.onmessage = requests.message;
    opened.onsandboxready = () => void opened.sendSandboxResourceReady({ html });
    opened.onsizechange = (size) => size.height && setHeight(Math.min(MOST_HEIGHT, size.height));
    opened.oninitialized = async () => {
      if (!call) return;
      await opened.sendToolInput({ arguments: call.args });
      await opened.sendToolResult(call.result as never);
    };
    // The bridge drops what our own frame adds to this message.
    const hear = ({ source, data }: MessageEvent): void => {
      if (source === inner && data?.method === "ui/notifications/sandbox-proxy-ready")
        setBlocked([...textsIn(data.params.blocked), ...textsIn(csp.frameDomains)]);
    };
    addEventListener("message", hear, { signal });
    const declared = new URLSearchParams([
      ...textsIn(csp.connectDomains).map((origin) => ["connect", origin]),
      ...textsIn(csp.resourceDomains).map((origin) => ["resource", origin]),
    ]);
    // The frame speaks first, so it is loaded only once the bridge listens.
    void opened.connect(new PostMessageTransport(inner, inner)).then(() => {
      element.src = `/api/v1/view-frame?${declared}`;
    });
    return opened;
  });
  useEffect(() => {
    const closing = new AbortController();
    const opened = open(frame.current as HTMLIFrameElement, closing.signal);
    bridge.current = opened;
    return () => {
      closing.abort();
      void opened.close();
    };
  }, []);
  useEffect(() => {
    if (frame.current && bridge.current?.getAppVersion())
      bridge.current.setHostContext(contextFor(frame.current, isDark));
  }, [isDark]);

  return (
    <>
      {blocked.length > 0 && (
        <Notice tone="warn">
          The playground blocks {blocked.join(", ")}. Here a view can reach only public HTTPS hosts that it names in
          full, and can frame none. A host may allow more.
        </Notice>
      )}
      <iframe
        ref={frame}
        title="View"
        sandbox="allow-scripts allow-forms"
        className="box-content block w-[calc(100%-2px)] rounded-md border bg-page"
        style={{ height }}
      />
    </>
  );
}
