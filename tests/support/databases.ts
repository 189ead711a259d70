import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import mysql from "mysql2/promise";
import pg from "pg";
import { queryPostgres } from "./postgres";
import { removeDir, tempDir } from "./studio";

export const PASSWORD = "p@ss/w0rd#1";

const DEBIAN = "/usr/lib/postgresql";
const FOLDERS = [
  ...process.env.PATH.split(":"),
  "/usr/sbin",
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
];
export const find = (program) => FOLDERS.map((folder) => join(folder, program)).find(existsSync);

// TEST_MYSQLD names a MySQL server to run the tests against, in place of MariaDB.
const SERVERS = { postgres: find("postgres"), mysql: process.env.TEST_MYSQLD ?? find("mariadbd") };

/** Whether this database's tests can run. In CI they must. */
export function hasDatabase(dialect) {
  if (SERVERS[dialect]) return true;
  const missing = `${dialect === "postgres" ? "PostgreSQL" : "MariaDB"} is not installed`;
  if (process.env.REQUIRE_DATABASES) throw new Error(missing);
  console.warn(`${missing}, so the tests that need it are skipped.`);
  return false;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const SETUPS = {
  postgres(dir, port, tls) {
    const auth = ["--auth-host=scram-sha-256", "--auth-local=trust"];
    const settings = [
      "fsync=off",
      `ssl=${tls}`,
      `ssl_cert_file=${dir}/cert.pem`,
      `ssl_key_file=${dir}/key.pem`,
      "datestyle=German",
      "timezone=Asia/Tokyo",
    ];
    return {
      init: [
        join(SERVERS.postgres, "../initdb"),
        ["-D", "data", "-U", "admin", "-E", "UTF8", "--no-locale", "--no-sync", ...auth],
      ],
      args: [
        "-D",
        "data",
        "-h",
        "127.0.0.1",
        "-p",
        String(port),
        "-k",
        dir,
        ...settings.flatMap((each) => ["-c", each]),
      ],
      signal: "SIGINT",
      async connect() {
        const client = new pg.Client({ host: dir, port, user: "admin", database: "postgres" });
        await client.connect();
        await client.query(
          `create user app createdb password '${PASSWORD}'; grant all on schema public to app; set role app`,
        );
        return {
          query: async (text) => (await client.query(text)).rows,
          end: () => client.end(),
          database: "postgres",
        };
      },
    };
  },
  mysql(dir, port, tls) {
    const base = [
      "--no-defaults",
      `--datadir=${dir}/data`,
      "--innodb-buffer-pool-size=16M",
      "--loose-innodb-log-file-size=4M",
      "--skip-performance-schema",
    ];
    return {
      init: process.env.TEST_MYSQLD
        ? [SERVERS.mysql, [...base, "--initialize-insecure"]]
        : [find("mariadb-install-db"), [...base, "--auth-root-authentication-method=normal", "--skip-test-db"]],
      args: [
        ...base,
        "--bind-address=127.0.0.1",
        `--port=${port}`,
        `--socket=${dir}/socket`,
        "--loose-mysqlx=off",
        ...(tls ? [`--ssl-cert=${dir}/cert.pem`, `--ssl-key=${dir}/key.pem`] : []),
      ],
      signal: "SIGKILL",
      async connect() {
        const client = await mysql.createConnection({
          socketPath: `${dir}/socket`,
          user: "root",
          multipleStatements: true,
        });
        await client.query(
          `create database shop character set utf8mb4; use shop; create user app identified by '${PASSWORD}'; grant all on shop.* to app`,
        );
        return { query: async (text) => (await client.query(text))[0], end: () => client.end(), database: "shop" };
      },
    };
  },
};

/** Copying a new database's files is much quicker than making them, so vitest's workers share the first that is made. */
function makeData(dialect, data, make) {
  if (!process.env.TEST_EMPTY_DATABASES) return make();
  const empty = join(process.env.TEST_EMPTY_DATABASES, dialect);
  if (existsSync(empty)) return execFileSync("cp", ["-Rp", `${empty}/.`, data]);
  make();
  const copy = `${empty}-${process.pid}`;
  execFileSync("cp", ["-Rp", data, copy]);
  // A link appears whole, and it fails if another worker came first.
  spawnSync("ln", ["-sn", copy, empty]);
}

/** A real server of the test's own, on loopback, with a self-signed certificate if `tls` is set. `query` runs SQL in it directly. */
export async function startDatabase(dialect, { tls = false } = {}) {
  const [dir, port] = [tempDir(), await freePort()];
  // Neither server will run as root.
  const owner = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  if (owner.uid) chownSync(dir, owner.uid, owner.gid);
  const options = { cwd: dir, env: { PATH: process.env.PATH, HOME: dir }, ...owner };
  const run = (command, args) => execFileSync(command, args, { ...options, stdio: "pipe" });
  if (tls)
    run("openssl", [
      "req",
      "-x509",
      "-newkey",
      "ec",
      "-pkeyopt",
      "ec_paramgen_curve:prime256v1",
      "-nodes",
      "-subj",
      "/CN=test",
      "-keyout",
      "key.pem",
      "-out",
      "cert.pem",
    ]);
  const { init, args, signal, connect } = SETUPS[dialect](dir, port, tls);
  makeData(dialect, join(dir, "data"), () => run(...init));
  let child, exited, client;
  async function launch(reach) {
    child = spawn(SERVERS[dialect], args, { ...options, stdio: "ignore" });
    exited = once(child, "exit");
    for (let tries = 0; ; tries++) {
      await sleep(100);
      const reached = await reach().catch((error) =>
        tries < 300 && child.exitCode === null ? undefined : Promise.reject(error),
      );
      if (reached) return reached;
    }
  }
  async function halt(how = signal) {
    await client?.end();
    client = undefined;
    child.kill(how);
    await exited;
  }
  client = await launch(connect);
  const host = `127.0.0.1:${port}`;
  const url = `${dialect}://app:${encodeURIComponent(PASSWORD)}@${host}/${client.database}`;
  return {
    host,
    url,
    query: client.query,
    /** With `resume`, for PostgreSQL only. `query` does not work afterwards. */
    halt,
    resume: () => launch(() => queryPostgres(url, "select 1")),
    async stop() {
      await halt();
      removeDir(dir);
    },
  };
}
