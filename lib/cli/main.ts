import { runCommand } from "./program";

if (!(await runCommand(process.argv.slice(2)))) process.exit(1);
