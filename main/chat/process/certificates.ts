import { readFileSync } from "node:fs";
import { getCACertificates, setDefaultCACertificates } from "node:tls";

const CERTIFICATE_PATTERN = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Does for `PLAINSIGHT_NODE_EXTRA_CA_CERTS` what Node does for `NODE_EXTRA_CA_CERTS`, which a packaged app ignores. */
export function trustExtraCertificates(): void {
  const path = process.env.PLAINSIGHT_NODE_EXTRA_CA_CERTS;
  if (!path) return;
  let text: string;
  try {
    text = readFileSync(path, "utf8");
  } catch (error) {
    // Node too continues without a file that it cannot read.
    if ((error as NodeJS.ErrnoException).syscall) return;
    throw error;
  }
  setDefaultCACertificates([...getCACertificates(), ...(text.match(CERTIFICATE_PATTERN) ?? [])]);
}
