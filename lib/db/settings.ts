import { Table } from "./table";

export const KEY_FINGERPRINT = "keyFingerprint";

export class SettingQueries extends Table {
  async has(name: string): Promise<boolean> {
    return (await this.client.setting.count({ where: { name } })) > 0;
  }

  async get(name: string): Promise<string | undefined> {
    return (await this.client.setting.findUnique({ where: { name } }))?.value;
  }

  async set(name: string, value: string): Promise<void> {
    await this.client.setting.upsert({ where: { name }, create: { name, value }, update: { value } });
  }

  /** Stores the value unless there is one already, and returns whichever is stored. */
  async setOnce(name: string, value: string): Promise<string> {
    return (await this.client.setting.upsert({ where: { name }, create: { name, value }, update: {} })).value;
  }
}
