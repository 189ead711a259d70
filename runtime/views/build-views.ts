import type { BuildError } from "../bundle/interface";
import { type Sources, throwing } from "../bundle/sources";
import { isSafeMethod } from "../definition/http-methods";
import { own } from "../definition/json";
import { limits, mebibytes } from "../definition/limits";
import type { Definition, Tool } from "../definition/types";
import { VIEW_MIME_TYPE, viewModule, viewUri } from "../definition/views";
import { bundleView } from "./bundle-view";
import { scriptElement, settingsScript, viewDocument } from "./document";
import { toolsWithViews, viewMeta } from "./served-views";
import type { ViewKit } from "./view-kit";

export interface BuiltViews {
  /** For each view, a handler that returns its document. */
  modules: Record<string, string>;
  errors: BuildError[];
  packageFiles: string[];
}

/** A table may call its own tool again, for fresh rows or the next page, only if that changes nothing. */
const mayRepeat = ({ annotations, handler, confirm }: Tool): boolean =>
  confirm === undefined &&
  (annotations?.readOnlyHint === true ||
    (handler.type === "sql" && !handler.write) ||
    (handler.type === "http" && isSafeMethod(handler.method)));

/** An HTML file is served as it is. It gets our script only if it uses that, since it may bring a bridge of its own. */
function htmlDocument(html: string, { bridge }: ViewKit): string {
  if (!/\bmortise\.(onResult|callTool|openLink)\b/.test(html)) return html;
  return html.replace(/^\uFEFF?\s*(<!doctype[^>]*>)?/i, (start) => start + scriptElement(bridge));
}

async function codeDocument(
  sources: Sources,
  file: string,
  kit: ViewKit,
  built: BuiltViews,
): Promise<string | BuildError[]> {
  const source = own(sources.files, file);
  if (source === undefined) return [{ file, line: 1, column: 1, message: `The view's file ${file} does not exist.` }];
  const bundled = /\.html?$/.test(file) ? undefined : await bundleView(sources, file);
  if (Array.isArray(bundled)) return bundled;
  built.packageFiles.push(...(bundled?.packageFiles ?? []));
  const document = bundled ? viewDocument([kit.bridge, bundled.js], bundled.css) : htmlDocument(source, kit);
  const message = `The view is larger than the limit of ${mebibytes(limits.viewBytes)}.`;
  return document.length > limits.viewBytes ? [{ file, line: 1, column: 1, message }] : document;
}

/** A view goes into the bundle, so a published version keeps the very document that it was tried with. */
export async function buildViews(definition: Definition, sources: Sources, kit: ViewKit): Promise<BuiltViews> {
  const built: BuiltViews = { modules: {}, errors: [], packageFiles: [] };
  const byFile = new Map<string, string | BuildError[]>();
  for (const tool of toolsWithViews(definition)) {
    const { name, view } = tool;
    if (view.type === "code" && !byFile.has(view.file))
      byFile.set(view.file, await codeDocument(sources, view.file, kit, built));
    const text =
      view.type === "code"
        ? byFile.get(view.file)
        : viewDocument([settingsScript({ ...view, again: mayRepeat(tool) ? name : undefined }), kit[view.type]]);
    const contents = [{ uri: viewUri(definition.name, name), mimeType: VIEW_MIME_TYPE, text, _meta: viewMeta(view) }];
    built.modules[viewModule(name)] = Array.isArray(text)
      ? `export default () => {\n${throwing(text[0] as BuildError)}\n};`
      : `export default (_args, ctx) => ctx.result(${JSON.stringify({ contents })});`;
  }
  built.errors = [...byFile.values()].flatMap((each) => (Array.isArray(each) ? each : []));
  return built;
}
