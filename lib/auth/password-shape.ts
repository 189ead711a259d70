import * as z from "zod";

export const passwordShape = z.string().min(8, "Use 8 characters or more.").max(128, "Use 128 characters at most.");
