import { itemRoutes } from "@/lib/api/item-routes";

export const { GET, PUT, DELETE } = itemRoutes("tools");
