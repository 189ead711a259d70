// The shapes that the API answers with. This is the only file here that may name lib/, and only for types.

export type { AuditView } from "@/lib/auth/audit";
export type { GrantView } from "@/lib/auth/grants";
export type { InvitationView } from "@/lib/auth/links";
export type { ConsentRequest } from "@/lib/auth/oauth";
export type { ApiTokenView, PersonView } from "@/lib/auth/people";
export type { Person, Role } from "@/lib/auth/roles";
export type { ServerLine } from "@/lib/calls/call-log";
export type { CallEntry } from "@/lib/calls/entry";
export type { CallStats } from "@/lib/calls/stats";
export type { CurlImport } from "@/lib/import/curl/import-curl";
export type { OpenApiImport } from "@/lib/import/openapi/convert";
export type { OpenApiUpdate } from "@/lib/import/openapi/update";
export type { PackagesView } from "@/lib/packages/packages";
export type { ConnectionView, TablesView } from "@/lib/servers/connections";
export type { RowChange } from "@/lib/servers/draft-edits";
export type { EnvValueView } from "@/lib/servers/env-values";
export type { EarlierState } from "@/lib/servers/history";
export type { KeyView, NewKey } from "@/lib/servers/keys";
export type { DescriptionChange, ReleaseReview } from "@/lib/servers/release-review";
export type { TestRun } from "@/lib/servers/saved-tests";
export type { ServerSummary, Settings, SettingsView } from "@/lib/servers/servers";
export type { StoreView } from "@/lib/servers/stores";
export type { VersionView } from "@/lib/servers/versions";
export type { SourceLocation } from "@/runtime/bundle/interface";
export type { Problem } from "@/runtime/check/problem";
export type { ConsoleLine } from "@/runtime/entries/sandbox/messages";
export type { Outcome, UpstreamExchange } from "@/runtime/server/call";
