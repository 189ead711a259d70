import { refusingBadInput, StudioError } from "@/lib/base/errors";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { splitSkillFile } from "@/runtime/definition/skill-files";
import { parseJson } from "@/runtime/definition/text";
import { handlerFiles } from "@/runtime/definition/types";
import { hasReviewLayout, MANIFEST, type ReadProject, readProject, SOURCES } from "@/runtime/project/layout";
import { withLockfile } from "@/runtime/project/lockfile";
import { IMPORTS_FILE, isItemFile, ORDER_FILE } from "@/runtime/project/review-layout";
import { readArchive } from "./archive";
import { holdsSkill } from "./import-skill";

const REFUSED = "It cannot be imported.";

/** In a server's own pages, the studio goes on to import it as one. */
const isSkill = (): StudioError =>
  Object.assign(new StudioError("invalid", "This is a skill, and not a server. Open a server, and import it there."), {
    details: { isSkill: true },
  });

/** The files beside the outermost mortise.json. In a built package that is the one in dist/. */
function projectIn(files: Map<string, Buffer>): Map<string, Buffer> {
  const roots = [...files.keys()]
    .filter((path) => `/${path}`.endsWith(`/${MANIFEST}`))
    .map((path) => path.slice(0, -MANIFEST.length));
  const [root, ...others] = roots.sort((a, b) => a.length - b.length);
  if (root === undefined && holdsSkill(files)) throw isSkill();
  if (root === undefined)
    throw new StudioError("invalid", `The archive has no ${MANIFEST}, so it is not an exported server.`);
  const rival = others.find((other) => !other.startsWith(root));
  if (rival)
    throw new StudioError("invalid", `The archive holds two servers, in ${root} and ${rival}. Import one at a time.`);
  return new Map(
    [...files].flatMap(([path, bytes]) => (path.startsWith(root) ? [[path.slice(root.length), bytes]] : [])),
  );
}

function loneDefinition(bytes: Buffer): Map<string, Buffer> {
  if (splitSkillFile(bytes.toString())) throw isSkill();
  if (!/^[\s\0\uFFFD]*\{/.test(bytes.toString())) {
    throw new StudioError("invalid", "The file is not a tarball, a zip or a definition in JSON.");
  }
  // Here, so that a fault is not blamed on a mortise.json that the person does not have.
  refusingBadInput(REFUSED, () => parseJson(bytes, "The file"));
  return new Map([[MANIFEST, bytes]]);
}

/** Reads an export in any format, as it was made or as someone has changed and packed it again. It saves nothing. */
export async function importPackage(bytes: Buffer): Promise<ReadProject> {
  const archive = await readArchive(bytes);
  const folder = archive ? projectIn(archive) : loneDefinition(bytes);
  const isForReview = hasReviewLayout(folder);
  const isOwn = (path: string): boolean =>
    path === MANIFEST ||
    path.startsWith(SOURCES) ||
    (isForReview && (isItemFile(path) || [ORDER_FILE, IMPORTS_FILE].includes(path)));
  const size = [...folder].reduce((sum, [path, { length }]) => sum + (isOwn(path) ? length : 0), 0);
  if (size > limits.definitionBytes) {
    throw new StudioError(
      "too_large",
      `Its definition and sources are larger than the limit of ${mebibytes(limits.definitionBytes)}.`,
    );
  }
  const { definition, warnings, lockfile } = refusingBadInput(REFUSED, () => readProject(folder));
  const absent = handlerFiles(definition).filter((file) => !Object.hasOwn(definition.files ?? {}, file));
  if (absent.length > 0)
    warnings.push(`The code of ${absent.join(", ")} is missing. Import a zip that has src/ beside ${MANIFEST}.`);
  return { definition: withLockfile(definition, lockfile), warnings };
}
