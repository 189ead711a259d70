export const ACCOUNT = { name: "Admin", email: "admin@example.com", password: "correct horse" };

/** Makes a new studio's first admin, and signs a browser's context in. */
export async function signIn({ request }, studio) {
  const token = new URL(studio.setupLink).searchParams.get("token");
  await request.post(`${studio.url}/api/setup`, { data: { ...ACCOUNT, token } });
  await request.post(`${studio.url}/api/auth/sign-in/email`, { data: ACCOUNT, headers: { origin: studio.url } });
}
