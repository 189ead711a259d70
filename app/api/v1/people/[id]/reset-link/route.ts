import { route } from "@/lib/api/route";

export const POST = route<{ id: string }>(async ({ params, studio, audit }) => {
  const person = await studio.people.get(params.id);
  const { url } = await studio.links.resetLink(person);
  await audit("password.link", person.email);
  return Response.json({ url }, { status: 201 });
}, "admin");
