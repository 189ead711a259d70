import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { removeDir, tempDir } from "./studio";

/** The files of a certificate for a name such as `IP:127.0.0.1`. */
export function selfSigned(altName) {
  const dir = tempDir();
  const [cert, key] = [join(dir, "cert.pem"), join(dir, "key.pem")];
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=${altName}`.split(" ");
  execFileSync("openssl", [...request, "-out", cert, "-keyout", key], { stdio: "ignore" });
  return { cert, key, remove: () => removeDir(dir) };
}
