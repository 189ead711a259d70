import { redirect } from "next/navigation";
import { requireEditor, type ServerPageProps } from "@/lib/auth/page-guard";

export default async function ServerPage(props: ServerPageProps): Promise<never> {
  await requireEditor(props, "build");
  redirect(`/servers/${(await props.params).name}/build`);
}
