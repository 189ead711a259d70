import { Upload } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { toast } from "sonner";
import { Button } from "./button";

interface UploadButtonProps {
  accept?: string;
  mostKiB: number;
  onUpload(file: { base64: string; mimeType: string; size: number }, name: string): void;
  children: ReactNode;
}

/** Reads a file as base64. */
export function UploadButton({ accept, mostKiB, onUpload, children }: UploadButtonProps): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  // An earlier render's `onUpload` would write back what was there before the edits made during the read.
  const latest = useRef(onUpload);
  useEffect(() => {
    latest.current = onUpload;
  });
  const read = (file: File): void => {
    if (file.size > mostKiB * 1024)
      return void toast.error(`${file.name} is larger than the limit of ${mostKiB.toLocaleString("en")} KiB.`);
    const reader = new FileReader();
    reader.onerror = () => toast.error(`${file.name} cannot be read.`);
    reader.onload = () =>
      latest.current(
        {
          base64: String(reader.result).split(",")[1] ?? "",
          mimeType: file.type || "application/octet-stream",
          size: file.size,
        },
        file.name,
      );
    reader.readAsDataURL(file);
  };
  return (
    <>
      <Button icon={Upload} onClick={() => picker.current?.click()}>
        {children}
      </Button>
      <input
        ref={picker}
        type="file"
        hidden
        accept={accept}
        onChange={({ target }) => {
          if (target.files?.[0]) read(target.files[0]);
          target.value = "";
        }}
      />
    </>
  );
}
