export { oauthClientRoute as OPTIONS, oauthClientRoute as POST } from "@/lib/api/oauth-client-route";
