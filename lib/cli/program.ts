import { Command, Option } from "commander";
import { isStudioError } from "@/lib/base/errors";
import packageJson from "@/package.json" with { type: "json" };

/** A command's code is loaded when it is run, so that no command waits for the others'. */
function lazily<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...args: never[]) => unknown>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => void (await (await load())[name](...(args as never[])));
}

function local(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(`${description}; run it on the studio's machine`)
    .option("--data-dir <folder>", "where the database is kept (MORTISE_DATA_DIR; default ~/.mortise)");
}

function client(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option("--url <url>", "the studio's address (MORTISE_URL; default http://127.0.0.1:3000)")
    .option("--token <token>", "an API token (MORTISE_TOKEN, or else MORTISE_ADMIN_TOKEN)");
}

function commands(): Command {
  const program = new Command("mortise")
    .description("A self-hosted web studio for MCP servers.")
    .enablePositionalOptions()
    .version(packageJson.version);

  program
    .command("start", { isDefault: true })
    .description("run the studio")
    .option("--port <number>", "the port to listen on (PORT; default 3000)")
    .option("--host <address>", "the address to listen on (MORTISE_HOST; default 127.0.0.1)")
    .option("--url <url>", "the address that people and clients use (MORTISE_URL)")
    .option("--trust-proxy <addresses>", "proxies whose X-Forwarded-For is believed (MORTISE_TRUST_PROXY)")
    .option("--data-dir <folder>", "where the database and key are kept (MORTISE_DATA_DIR; default ~/.mortise)")
    .argument("[command...]")
    .action(([command], flags) => {
      if (!command) return import("./start").then(({ start }) => start(flags));
      const isKnown = program.commands.some((each) => each.name() === command);
      program.error(
        isKnown ? `Put flags after "${command}".` : `There is no command "${command}". See mortise --help.`,
      );
    });

  local(program, "reset-password [email]", "print a link that sets a new password")
    .option("--url <url>", "the address that people use (MORTISE_URL)")
    .action(lazily(() => import("./reset-password"), "resetPassword"));
  local(program, "backup <file>", "copy everything but the secret key to a file, even while the studio runs").action(
    lazily(() => import("./backup"), "backup"),
  );
  local(program, "restore <file>", "load a backup into a new data folder or database").action(
    lazily(() => import("./backup"), "restore"),
  );

  client(program, "list", "list the studio's servers")
    .option("--json", "print JSON")
    .action(lazily(() => import("./commands"), "list"));
  client(program, "pull [name] [folder]", "write a server's draft into a project folder")
    .option("--force", "where both sides changed something, take the studio's version")
    .option("--keep", "where both sides changed something, keep the folder's version")
    .addOption(new Option("--layout <layout>", "give a new folder one file for each item").choices(["review"]))
    .option("--settings", "also write the server's access and limits to settings.json")
    .action(lazily(() => import("./pull"), "pull"));
  client(program, "push [folder]", "save a project folder as its server's draft")
    .option("--force", "replace edits in the studio that the folder has not seen")
    .option("--to <name>", "push to another server, such as one for staging")
    .option("--settings", "also apply settings.json, which takes effect at once")
    .option("--dry-run", "say what would change, and change nothing")
    .action(lazily(() => import("./push"), "push"));
  client(program, "diff [folder]", "compare a folder with its draft; exits 2 if they differ, 3 if callers would break")
    .option("--version <number>", "a published version, or live, instead of the draft")
    .option("--to <name>", "compare with another server")
    .action(lazily(() => import("./diff"), "diff"));
  client(program, "test [name]", "run the saved tests of a server's draft")
    .option("--live", "also run those that call the real API")
    .action(lazily(() => import("./test"), "test"));
  client(program, "eval [name]", "check that models choose the right tools of a server's draft")
    .option(
      "--model <provider/model>",
      "repeat it for several (default: the studio's first)",
      (model, all: string[] = []) => [...all, model],
    )
    .option("--times <number>", "how often each eval is put to each model (default 3)")
    .option("--min <percent>", "fail if fewer attempts pass", "100")
    .option("--no-live", "leave out the comparison with the live version")
    .option("--dry-run", "say how many requests it would make")
    .option("--json", "print JSON")
    .action(lazily(() => import("./eval"), "runEvals"));
  program
    .command("convert [folder]")
    .description("give a project folder one file for each item")
    .action(lazily(() => import("./convert"), "convert"));
  client(program, "publish [name]", "publish a server's draft")
    .option("--note <text>", "what changed")
    .option("--force", "publish despite breaking changes or missing values")
    .option("--dry-run", "say what would change, and fail if a publish would")
    .action(lazily(() => import("./commands"), "publish"));
  client(program, "export [name]", "download a server as a package")
    .option("--format <format>", "npm, folder, zip, mcpb or json", "npm")
    .option("--version <number>", "a published version, instead of the draft")
    .option("--package-name <name>", "the npm package's name")
    .option("--package-version <version>", "the npm package's version")
    .option("-o, --output <file>", "where to write it; - for standard output")
    .action(lazily(() => import("./commands"), "exportServer"));
  return program;
}

/** Runs one `mortise` command, and resolves to false if it failed, once it has said why. */
export async function runCommand(args: string[]): Promise<boolean> {
  try {
    await commands().parseAsync(args, { from: "user" });
    return true;
  } catch (error) {
    // An error of the system's, such as a folder that cannot be written to, already names its cause.
    const explained = isStudioError(error) || (error instanceof Error && "syscall" in error);
    console.error(explained ? error.message : error);
    if (isStudioError(error) && (error.issues?.length ?? 0) > 1) {
      for (const { path, message } of error.issues ?? []) console.error(`  ${path} ${message}`);
    }
    return false;
  }
}
