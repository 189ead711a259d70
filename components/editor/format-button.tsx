import { WandSparkles } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/components/ui/button";
import { type Monaco, useMonaco } from "./monaco";
import { ROOT } from "./use-project";

export function formatOpenFile(monaco: Monaco | undefined): void {
  const editor = monaco?.editor.getEditors().find((each) => each.getModel()?.uri.path.startsWith(ROOT));
  void editor?.getAction("editor.action.formatDocument")?.run();
}

export function FormatButton(): ReactNode {
  const { data: monaco } = useMonaco();
  return <IconButton icon={WandSparkles} label="Format the code" onClick={() => formatOpenFile(monaco)} />;
}
