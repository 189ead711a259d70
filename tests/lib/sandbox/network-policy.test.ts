import fc from "fast-check";
import { expect, test } from "vitest";
import { addressReach, coversPublicSuffix, networkPolicy } from "@/lib/base/network-policy";
import { parseAllowedHost } from "@/runtime/definition/hosts";

const OFF = { privateNetwork: false, approvedHosts: [] };
const on = (approvedHosts) => ({ privateNetwork: true, approvedHosts });
const around = (resolved = []) => ({
  ownListeners: [{ addresses: ["127.0.0.0/8", "0.0.0.0/8", "::1", "::", "192.168.1.5", "fe80::1"], port: 3000 }],
  resolved,
});

test("a host gets ports 80 and 443, or its own, and never all", () => {
  const { allow } = networkPolicy(["API.example.com", "*.example.org", "db.example.com:5432"], OFF, around());
  expect(allow).toEqual([
    "api.example.com:80",
    "api.example.com:443",
    "*.example.org:80",
    "*.example.org:443",
    "db.example.com:5432",
  ]);
});

test.each([
  "localhost",
  "app.localhost",
  "127.0.0.1",
  "0x7f.1",
  "2130706433",
  "10.1.2.3",
  "100.64.0.1",
  "0.0.0.0",
  "[::1]",
  "[fd12::1]",
])("%s needs the private network and an approval", (host) => {
  expect(networkPolicy([host], OFF, around()).allow).toEqual([]);
  expect(networkPolicy([host], on([]), around()).allow).toEqual([]);
  expect(networkPolicy([host], on([host]), around()).allow).toHaveLength(2);
});

test.each([
  "169.254.169.254",
  "0xa9fea9fe",
  "[fe80::1]",
  "[::ffff:169.254.169.254]",
  "[::ffff:127.0.0.1]",
  "[64:ff9b::a9fe:a9fe]",
  "[fd00:ec2::254]",
  "100.100.100.200",
  "*.com",
])("%s is never granted", (host) => expect(networkPolicy([host], on([host]), around()).allow).toEqual([]));

test("what a name resolves to is denied by range, or for IPv6 by address", () => {
  const resolved = ["fd12::1", "fe80::2", "2606:4700::1111"];
  const { deny: off } = networkPolicy([], OFF, around(resolved));
  expect(off).toEqual(
    expect.arrayContaining([
      "127.0.0.0/8",
      "10.0.0.0/8",
      "172.16.0.0/12",
      "192.168.0.0/16",
      "169.254.0.0/16",
      "[::1]",
      "[fd12::1]",
    ]),
  );
  expect(off).not.toContain("[2606:4700::1111]");
  const { deny } = networkPolicy([], on([]), around(resolved));
  expect(deny.toSorted()).toEqual(
    [
      ...["169.254.0.0/16", "100.100.100.200", "[fd00:ec2::254]", "[fe80::2]"],
      ...["127.0.0.0/8:3000", "0.0.0.0/8:3000", "[::1]:3000", "[::]:3000", "192.168.1.5:3000", "[fe80::1]:3000"],
    ].sort(),
  );
});

test("public addresses are public", () => {
  expect(["8.8.8.8", "172.32.0.1", "2606:4700::1111", "64:ff9b::808:808"].map(addressReach)).toEqual(
    Array(4).fill("public"),
  );
});

test("a wildcard may not cover a public suffix", () => {
  expect(["*.com", "*.co.uk", "*.github.io", "*.internal"].filter(coversPublicSuffix)).toHaveLength(4);
  expect(["*.example.com", "*.example.co.uk", "github.io"].filter(coversPublicSuffix)).toEqual([]);
});

test("no entry can add to a flag", () => {
  expect(
    ["*", "a.com,b.com", "https://a.com", "a.com/x", "a.com:0", "10.0.0.0/8", "unix:/x", "*.1.2.3.4", ""].filter(
      parseAllowedHost,
    ),
  ).toEqual([]);
  const piece = fc.constantFrom("a", "example.com", ".", ",", ":", "80", "*.", "[", "]", "::", "/", " ", "\n", "=");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const host = pieces.join("");
      for (const entry of networkPolicy([host], on([host]), around()).allow)
        expect(entry).toMatch(/^(\*\.)?([\w.-]+|\[[\da-f:]+\]):\d+$/);
    }),
    { seed: 1, numRuns: 3_000 },
  );
});
