import { randomUUID } from "node:crypto";
import type { OauthAccessToken, User } from "./generated/client";
import { Table } from "./table";

export type HeldToken = Pick<OauthAccessToken, "clientId" | "resources" | "createdAt">;

const HELD = { clientId: true, resources: true, createdAt: true } as const;

/** The OAuth provider writes these tables. This reads them, and takes access away. */
export class OAuthQueries extends Table {
  accessToken(token: string): Promise<(OauthAccessToken & { user: User | null }) | null> {
    return this.client.oauthAccessToken.findFirst({ where: { token, revoked: null }, include: { user: true } });
  }

  async refreshTokenOwner(token: string): Promise<User | undefined> {
    return (await this.client.oauthRefreshToken.findUnique({ where: { token }, include: { user: true } }))?.user;
  }

  async clientNames(clientIds: string[]): Promise<Map<string, string | null>> {
    const clients = await this.client.oauthClient.findMany({ where: { clientId: { in: clientIds } } });
    return new Map(clients.map(({ clientId, name }) => [clientId, name]));
  }

  /** The provider issues tokens only for audiences that have a row. */
  async ensureResource(identifier: string): Promise<void> {
    await this.client.oauthResource.upsert({
      where: { identifier },
      create: { id: randomUUID(), identifier, name: identifier },
      update: {},
    });
  }

  /** A person's tokens that still work, of both kinds. */
  async held(userId: string): Promise<HeldToken[]> {
    const query = { where: { userId, revoked: null, expiresAt: { gt: new Date() } }, select: HELD };
    return [
      ...(await this.client.oauthRefreshToken.findMany(query)),
      ...(await this.client.oauthAccessToken.findMany(query)),
    ];
  }

  /** Takes away the tokens that match all that is given, and the codes that could still become such tokens. */
  async revoke({ server, userId, clientId }: { server?: string; userId?: string; clientId?: string }): Promise<void> {
    const resource = server && `/mcp/${server}"`;
    const marks = ['"type":"authorization_code"', resource, userId].filter((mark) => mark !== undefined);
    await this.client.verification.deleteMany({ where: { AND: marks.map((contains) => ({ value: { contains } })) } });
    const where = { userId, clientId, resources: resource === undefined ? undefined : { contains: resource } };
    await this.client.oauthRefreshToken.deleteMany({ where });
    await this.client.oauthAccessToken.deleteMany({ where });
  }

  /** Anyone can register a client, so one that nobody has approved is not kept for long. */
  async prune(unapprovedBefore: Date): Promise<void> {
    const expired = { where: { expiresAt: { lt: new Date() } } };
    await this.client.oauthAccessToken.deleteMany(expired);
    await this.client.oauthRefreshToken.deleteMany(expired);
    const approved = new Set(
      (await this.client.oauthConsent.findMany({ select: { clientId: true } })).map(({ clientId }) => clientId),
    );
    const old = await this.client.oauthClient.findMany({
      where: { createdAt: { lt: unapprovedBefore }, clientDiscoveryId: null },
      select: { clientId: true },
    });
    const unused = old
      .map(({ clientId }) => clientId)
      .filter((id) => !approved.has(id))
      .slice(0, 500);
    await this.client.oauthClient.deleteMany({ where: { clientId: { in: unused } } });
  }
}
