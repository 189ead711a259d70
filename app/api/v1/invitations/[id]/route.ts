import { route } from "@/lib/api/route";

export const DELETE = route<{ id: string }>(async ({ params, studio, audit }) => {
  const invitation = await studio.links.withdraw(params.id);
  await audit("invitation.withdraw", `${invitation.label || "someone"} as ${invitation.role}`);
}, "admin");
