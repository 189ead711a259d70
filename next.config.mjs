import { fileURLToPath } from "node:url";

/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  devIndicators: false,
  allowedDevOrigins: ["127.0.0.1"],
  turbopack: { root: fileURLToPath(new URL(".", import.meta.url)) },
  // `npm test` runs tsc itself.
  typescript: { ignoreBuildErrors: true },
  // Without useOffline, a link that is followed while the studio is out of reach ends on the browser's error page.
  experimental: { preloadEntriesOnStart: false, useOffline: true },
  // Browsers ask for this whatever the page says.
  redirects: async () => [{ source: "/favicon.ico", destination: "/icon.svg", permanent: false }],
  // A folder whose name starts with a dot is easily lost in packing.
  rewrites: async () => [{ source: "/.well-known/:path*", destination: "/api/well-known/:path*" }],
  headers: async () => [
    {
      source: "/:path*",
      headers: [
        { key: "X-Content-Type-Options", value: "nosniff" },
        { key: "Referrer-Policy", value: "same-origin" },
      ],
    },
  ],
};
