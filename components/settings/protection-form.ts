// The dialog's fields, and the lock or the personal variable that they make.

import { fieldLabel } from "@/components/api/field-label";
import { readNames } from "@/components/ui/names";
import { shapeIssues } from "@/runtime/definition/field-shapes";
import { pointerSegments } from "@/runtime/definition/json";
import { personalShape } from "@/runtime/definition/locks";
import { givenOAuth, isDiscovered, type Lock, type Personal } from "@/runtime/definition/types";

export const LEVELS = ["Open to code", "Locked", "Personal"] as const;

export interface ProtectionForm
  extends Record<
    "hosts" | "key" | "value" | "authorizeUrl" | "tokenUrl" | "clientId" | "scope" | "clientSecret",
    string
  > {
  level: (typeof LEVELS)[number];
  place: "header" | "query";
  signsIn: boolean;
  discovers: boolean;
}

export function formFor(
  personal: Personal | undefined,
  stored: Lock | undefined,
  suggested: Lock | undefined,
): ProtectionForm {
  const { hosts = [], header = "Authorization", query } = personal ?? stored ?? suggested ?? {};
  const { authorizeUrl = "", tokenUrl = "", clientId = "", scope = "" } = givenOAuth(personal) ?? {};
  return {
    level: personal ? "Personal" : stored ? "Locked" : "Open to code",
    hosts: hosts.join(", "),
    place: query === undefined ? "header" : "query",
    key: query ?? header,
    value: "",
    signsIn: personal?.oauth !== undefined,
    discovers: isDiscovered(personal),
    ...{ authorizeUrl, tokenUrl, clientId, scope, clientSecret: "" },
  };
}

export const lockOf = ({ hosts, place, key }: ProtectionForm): Lock => ({
  hosts: readNames(hosts),
  [place]: key.trim(),
});

/** What the form has no field for is kept from `before`. */
export function personalOf(form: ProtectionForm, before: Personal | undefined): Personal {
  const [authorizeUrl, tokenUrl, clientId] = [form.authorizeUrl.trim(), form.tokenUrl.trim(), form.clientId.trim()];
  const oauth = { ...givenOAuth(before), authorizeUrl, tokenUrl, clientId, scope: form.scope.trim() || undefined };
  return { ...lockOf(form), ...(form.signsIn && { oauth: form.discovers ? { discover: true } : oauth }) };
}

const LABELS: Record<string, string> = { authorizeUrl: "Authorize URL", tokenUrl: "Token URL" };

export function faultOf(lock: Lock | Personal): string | undefined {
  const [issue] = shapeIssues(personalShape, lock);
  const [field = ""] = pointerSegments(issue?.path ?? "").filter((key) => key !== "oauth");
  return issue && `${LABELS[field] ?? fieldLabel([field])}: ${issue.message}`;
}
