import { createHash } from "node:crypto";
import pg from "pg";

export async function queryPostgres(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** The database that goes by `key`, made if need be. Its locale sorts text as most installations do, and not by bytes. */
export async function postgresDatabase(serverUrl, key = crypto.randomUUID()) {
  const name = `d${createHash("sha256").update(key).digest("hex").slice(0, 16)}`;
  const found = await queryPostgres(serverUrl, `select from pg_database where datname = '${name}'`);
  if (found.length === 0)
    await queryPostgres(serverUrl, `create database ${name} template template0 locale_provider icu icu_locale 'en-US'`);
  return new URL(name, serverUrl).href;
}

/** Every row of every table, as text. */
export async function dumpPostgres(url) {
  const [{ dump }] = await queryPostgres(url, "select schema_to_xml('public', true, false, '') as dump");
  return dump;
}
