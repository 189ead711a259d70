import { type ReactNode, useMemo } from "react";
import { UploadButton } from "@/components/ui/upload-button";
import { isFileInput } from "@/runtime/definition/file-input";
import { limits } from "@/runtime/definition/limits";
import { asData } from "@/runtime/definition/saved-test";

/** Base64 is a third longer than its bytes, and the rest of the request needs some room too. */
const MOST_KIB = (limits.requestBytes / 1024) * 0.75 - 72;

interface FilePickerProps {
  id: string;
  /** The file input, as JSON. */
  value: string | null | undefined;
  onChange(value: string): void;
}

export function FilePicker({ id, value, onChange }: FilePickerProps): ReactNode {
  const file = useMemo(() => asData(value), [value]);
  return (
    <div id={id} className="flex items-center gap-2">
      <UploadButton
        mostKiB={MOST_KIB}
        onUpload={({ base64, mimeType }, name) => onChange(JSON.stringify({ name, mimeType, base64 }))}
      >
        Choose a file
      </UploadButton>
      {isFileInput(file) && (
        <span className="truncate text-muted">
          {file.name} · {Math.floor(file.base64.replace(/=/g, "").length * 0.75).toLocaleString("en")} bytes
        </span>
      )}
    </div>
  );
}
