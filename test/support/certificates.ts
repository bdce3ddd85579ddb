import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratchFolder } from "./scratch.ts";

/** The files of a self-signed certificate for a name such as "IP:127.0.0.1" or "DNS:localhost". */
export function certificate(name: string): { cert: string; key: string } {
  const dir = scratchFolder();
  const [cert, key] = [join(dir, "cert.pem"), join(dir, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test".split(" ");
  execFileSync("openssl", [...request, "-addext", `subjectAltName=${name}`, "-keyout", key, "-out", cert], {
    stdio: "ignore",
  });
  return { cert, key };
}
