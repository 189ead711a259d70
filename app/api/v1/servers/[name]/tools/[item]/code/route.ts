import { convertRoute } from "@/lib/api/convert-route";

export const GET = convertRoute("tools");
