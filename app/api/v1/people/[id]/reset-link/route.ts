import { route } from "@/lib/api/route";

export const POST = route<{ id: string }>(async ({ params, studio, person: admin, audit }) => {
  const person = await studio.people.get(params.id);
  const { url } = await studio.links.resetLink(admin.id, person);
  await audit("password.link", person.email);
  return Response.json({ url }, { status: 201 });
}, "admin");
