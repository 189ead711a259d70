import { redirect } from "next/navigation";
import { requirePerson } from "@/lib/api/page-guard";

export default async function ServerPage(props: { params: Promise<{ name: string }> }): Promise<never> {
  await requirePerson();
  redirect(`/servers/${(await props.params).name}/build`);
}
