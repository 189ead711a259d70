import type { ReactNode } from "react";
import { useServerData } from "@/components/api/server-data";
import { useServer } from "@/components/draft/draft-context";
import { Link } from "@/components/ui/link";

function WhoConnected({ variable }: { variable: string }): ReactNode {
  const { name } = useServer();
  const all = useServerData("connections").data?.connections;
  const people = [
    ...new Map(all?.filter((each) => each.name === variable).map(({ person }) => [person.id, person])).values(),
  ];
  const query = new URLSearchParams({ endpoint: "draft", next: `/servers/${name}/settings` });
  return (
    <>
      <Link href={`/connect/${name}?${query}`} className="text-accent underline">
        Connect yours
      </Link>
      {all && people.length === 0 && <p className="text-muted text-xs">Nobody has connected yet.</p>}
      {people.length > 0 && (
        <details className="text-muted text-xs">
          <summary>{people.length === 1 ? "1 person has" : `${people.length} people have`} connected</summary>
          {people.map(({ name, email }) => `${name} (${email})`).join(", ")}
        </details>
      )}
    </>
  );
}

/** It stands where a shared variable has its value. */
export function PersonalSummary({ variable }: { variable: string }): ReactNode {
  return (
    <div className="min-w-0 flex-1 pt-1">
      Each person has their own. {useServer().canEdit && <WhoConnected variable={variable} />}
    </div>
  );
}
