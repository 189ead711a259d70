import { useEffect, useEffectEvent, useState } from "react";
import { zipDropped } from "./folders";

/** Takes a file that is dropped anywhere on the page, or a folder, which comes as a zip. Returns whether one is being held over it. */
export function useFileDrop(onDrop: (file: File | Promise<File>) => void): boolean {
  const [over, setOver] = useState(false);
  const dropped = useEffectEvent(onDrop);
  useEffect(() => {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Otherwise the browser would open the file, and Monaco would insert its name.
      event.preventDefault();
      event.stopPropagation();
      setOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      const [file] = event.type === "drop" ? event.dataTransfer.files : [];
      const entry = file && event.dataTransfer.items[0]?.webkitGetAsEntry();
      if (file) dropped(entry?.isDirectory ? zipDropped(entry) : file);
    };
    const controller = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, listener, { capture: true, signal: controller.signal });
    }
    return () => controller.abort();
  }, []);
  return over;
}
