import { route } from "@/lib/api/route";

export const POST = route<{ id: string }>(async ({ params, studio, person }) => {
  await studio.standing.demandPasswords();
  const { url } = await studio.links.resetLink(person, await studio.people.get(params.id));
  return Response.json({ url }, { status: 201 });
}, "administer");
