import { createHash } from "node:crypto";
import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import * as z from "zod";
import { importSkills } from "@/lib/import/import-skill";
import { skillProblems } from "@/runtime/check/skill-problems";
import { readProject } from "@/runtime/project/layout";
import { readFrontmatter } from "@/runtime/skills/frontmatter";
import { api, createServer } from "../support/api";
import { connect, ERAS, newClient } from "../support/clients";
import { exported, stdioTransport, unpacked } from "../support/exported";
import { removeDir } from "../support/studio";

const top = (name = "pdf", description = "Fills in forms.") => `---\nname: ${name}\ndescription: ${description}\n---\n`;
const zip = (files) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, Buffer.from(bytes)]))));

/** As Windows saves text, with what would be a template anywhere else, and with names that a URI must encode. */
const FILES = {
  "SKILL.md": `\uFEFF${top()}Use {{args.x}} and [this](<forms/tax form %231.md>).\n`.replaceAll("\n", "\r\n"),
  "forms/tax form #1.md": "{{#broken",
  "forms/r\u00e9sum\u00e9 100%.txt": "",
  "logo.png": Buffer.from([0x89, 0, 0xff, 13, 10]),
  "latin1.txt": Buffer.from("caf\u00e9", "latin1"),
  "real.base64": "not base64 at all",
  "scripts/fill.js": 'import "left-pad"; console.log(ctx.env.ABSENT);',
};

describe("a skill that was imported from a zip", () => {
  async function made() {
    const inZip = Object.entries(FILES).map(([path, bytes]) => [`pdf-main/${path.normalize("NFD")}`, bytes]);
    const litter = { "__MACOSX/pdf-main/._SKILL.md": "x", "pdf-main/.DS_Store": "x", "pdf-main/.env": "KEY=1" };
    const { body } = await api(
      inject("studio"),
      "POST",
      "/import/skill",
      zip({ ...Object.fromEntries(inZip), ...litter }),
    );
    expect([body.skills, body.warnings]).toEqual([
      [{ folder: "skills/pdf" }],
      ["pdf-main/.env looks private, and was left out."],
    ]);
    return createServer(inject("studio"), { skills: body.skills, files: body.files });
  }

  async function expectServed(client) {
    onTestFinished(() => client.close());
    const ask = (method, params = {}) => client.request({ method, params }, z.looseObject({}));
    const [skill] = (await ask("skills/list")).skills;
    expect(skill).toMatchObject({
      uri: "skill://pdf/SKILL.md",
      frontmatter: { name: "pdf", description: "Fills in forms." },
    });
    const read = {};
    for (const { uri, digest, size } of skill.resources) {
      const [{ text, blob }] = (await client.readResource({ uri })).contents;
      const bytes = text === undefined ? Buffer.from(blob, "base64") : Buffer.from(text);
      expect([digest, size]).toEqual([`sha256:${createHash("sha256").update(bytes).digest("hex")}`, bytes.length]);
      read[decodeURIComponent(uri.slice("skill://pdf/".length))] = bytes;
    }
    expect(read).toEqual(Object.fromEntries(Object.entries(FILES).map(([path, bytes]) => [path, Buffer.from(bytes)])));
    expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual([skill.uri]);
    const { resources } = await ask("resources/directory/read", { uri: "skill://pdf/forms" });
    expect(resources.map(({ name }) => name)).toEqual(["tax form #1.md", "r\u00e9sum\u00e9 100%.txt"]);
    await expect(ask("skills/get", { uri: "skill://other/SKILL.md" })).rejects.toMatchObject({ code: -32_602 });
  }

  test.each(ERAS)("is served byte for byte to a %s client, live and as a draft", async (era) => {
    const server = await made();
    expect(await server.problems()).toEqual([]);
    await expectServed(await connect(era, server.draft));
    await expectServed(await connect(era, await server.publish()));
  });

  test("is served the same by an export, and comes back whole from a project", async () => {
    const server = await made();
    const { dir, command } = unpacked(await exported(server, "format=npm"));
    onTestFinished(() => removeDir(dir));
    const client = newClient("modern");
    await client.connect(stdioTransport("modern", command));
    await expectServed(client);
    const { body } = await api(inject("studio"), "POST", "/import/package", await exported(server, "format=zip"));
    expect(body.definition.files).toEqual((await server.must("GET", "")).files);
  });
});

test.each([
  ["a lone file", Buffer.from(top()), ["skills/pdf/SKILL.md"]],
  ["a zip with no folder", zip({ "skill.md": top(), "a.txt": "" }), ["skills/pdf/SKILL.md", "skills/pdf/a.txt"]],
  [
    "a repository of two, one of which holds an example",
    zip({ "r/README.md": "", "r/s/a/SKILL.md": top("a"), "r/s/a/eg/SKILL.md": top("eg"), "r/s/b/SKILL.md": top("b") }),
    ["skills/a/SKILL.md", "skills/a/eg/SKILL.md", "skills/b/SKILL.md"],
  ],
  ["one with no name", zip({ "My Skill/SKILL.md": "# Steps" }), ["skills/my-skill/SKILL.md"]],
])("%s is imported", async (_what, bytes, paths) => {
  expect(Object.keys((await importSkills(bytes)).files)).toEqual(paths);
});

test.each([
  [zip({ "a/README.md": "" }), /no SKILL.md/],
  [Buffer.from(`\uFEFF${top()}`, "utf16le"), /Save it as UTF-8/],
  [zip({ "a/SKILL.md": top(), "b/SKILL.md": top() }), /two skills named pdf/],
  [zip({ "SKILL.md": top(), "a?b.txt": "" }), /cannot have the file skills\/pdf\/a\?b.txt/],
  [
    zip({ "SKILL.md": top(), ...Object.fromEntries(Array.from({ length: 512 }, (_, n) => [`${n}.txt`, ""])) }),
    /513 files/,
  ],
  [zip({ "SKILL.md": top(), big: Buffer.alloc(16 * 1024 * 1024) }), /16 MiB/],
])("an import that cannot work says why: %#", (bytes, words) => expect(importSkills(bytes)).rejects.toThrow(words));

test.each([
  [top(), {}, []],
  [top("pdf", ">\n  Two\n  lines"), {}, []],
  ["# Steps", {}, [/^error .*:1: SKILL.md must begin/]],
  [top("PDF Tools"), {}, [/^error .*:2: A skill's name has 1 to 64/]],
  [top("other"), {}, [/^error .*must be its folder's, which is pdf/]],
  [top("pdf", ""), {}, [/^error .*:3: A skill needs a description/]],
  [top("pdf", "x".repeat(1_025)), {}, [/^error .*1,025 characters/]],
  [top("pdf", "Use when: asked"), {}, [/^error .*:3: .*between quotes/]],
  [
    `---\na: &a [${Array(30).fill("x")}]\nb: &b [${Array(300).fill("*a")}]\nc: [${Array(300).fill("*b")}]\n---\n`,
    {},
    [/^error .*too large/],
  ],
  [top() + "\n".repeat(500), {}, [/^warning .*more than 500 lines/]],
  [
    `${top()}[a](gone.md#x) [b](https://example.com) [c](#top) \`[d](code.md)\`\n\`\`\`\n[e](fenced.md)\n\`\`\``,
    {},
    [/^warning .*:5: It links to gone.md/],
  ],
  [
    `${top()}![a](i/a%20b.png) [b](i/) [c](./i/b.md)`,
    { "i/a b.png.base64": "AA==", "i/b.md": "[up](../SKILL.md)\n[out]: ../../x.md" },
    [/^warning .*i\/b.md:2: It links to ..\/..\/x.md/],
  ],
  [top(), { "a.png.base64": "?" }, [/^error .*must hold base64/]],
  [undefined, {}, [/^error .*has no SKILL.md/]],
])("Problems for the skill %#", (text, others, expected) => {
  const files = Object.entries({ ...(text && { "SKILL.md": text }), ...others }).map(([path, each]) => [
    `skills/pdf/${path}`,
    each,
  ]);
  const problems = skillProblems({ skills: [{ folder: "skills/pdf" }], files: Object.fromEntries(files) });
  expect(problems.map(({ severity, message }) => `${severity} ${message}`)).toEqual(
    expected.map((each) => expect.stringMatching(each)),
  );
});

test("any fields that are written as JSON are read back, whatever the line ends and the body", () => {
  const fields = fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), fc.string());
  fc.assert(
    fc.property(fields, fc.constantFrom("\n", "\r\n"), fc.string(), (given, end, body) => {
      const lines = Object.entries(given).map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
      expect(readFrontmatter(["---", ...lines, "---", body, "---"].join(end))).toEqual({ fields: { ...given } });
    }),
    { seed: 17 },
  );
});

test("a skill's folder that is copied into a project keeps its binary files and its Windows scripts", () => {
  const manifest = { format: 1, name: "a", skills: [{ folder: "skills/s" }] };
  const folder = {
    "mortise.json": JSON.stringify(manifest),
    "src/skills/s/SKILL.md": "---\r\nname: s\r\ndescription: d\r\n---\r\n",
    "src/skills/s/run.bat": "echo\r\n",
    "src/skills/s/pic.png": [0x89, 0xff, 0],
  };
  const { definition, warnings } = readProject(
    new Map(Object.entries(folder).map(([path, data]) => [path, Buffer.from(data)])),
  );
  expect(warnings).toEqual([]);
  expect(definition.files).toEqual({
    "skills/s/SKILL.md": "---\nname: s\ndescription: d\n---\n",
    "skills/s/run.bat": "echo\r\n",
    "skills/s/pic.png.base64": "if8A",
  });
});
