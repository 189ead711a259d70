-- AlterTable
ALTER TABLE "Version" ADD COLUMN "lockfile" TEXT;
ALTER TABLE "Version" ADD COLUMN "notices" TEXT;

-- CreateTable
CREATE TABLE "Lockfile" (
    "serverId" TEXT NOT NULL PRIMARY KEY,
    "text" TEXT NOT NULL,
    CONSTRAINT "Lockfile_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
