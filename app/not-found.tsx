import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";

export default function NotFound(): ReactNode {
  return (
    <Card title="Nothing here" lead="This page does not exist, or its server was deleted.">
      <Link href="/" className="text-accent hover:underline">
        Go to your servers
      </Link>
    </Card>
  );
}
