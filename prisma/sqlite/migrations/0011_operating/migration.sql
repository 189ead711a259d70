-- CreateTable
CREATE TABLE "AlertUrl" (
    "serverId" TEXT NOT NULL PRIMARY KEY,
    "sealed" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "approved" BOOLEAN NOT NULL,
    "lastSentAt" DATETIME,
    "lastFault" TEXT,
    CONSTRAINT "AlertUrl_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Outage" (
    "serverId" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "since" DATETIME NOT NULL,
    "endedAt" DATETIME,

    PRIMARY KEY ("serverId", "tool"),
    CONSTRAINT "Outage_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "serverId" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "dueAt" DATETIME NOT NULL,
    CONSTRAINT "Alert_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- AlterTable
ALTER TABLE "Call" ADD COLUMN "count" INTEGER NOT NULL DEFAULT 1;
ALTER TABLE "Call" ADD COLUMN "cause" TEXT;
ALTER TABLE "Server" ADD COLUMN "formerNames" TEXT NOT NULL DEFAULT '[]';
ALTER TABLE "Server" ADD COLUMN "itemRenames" TEXT NOT NULL DEFAULT '[]';

-- DropIndex
DROP INDEX "Call_serverId_id_outcome_idx";

-- CreateIndex
CREATE INDEX "Call_serverId_id_outcome_endpoint_count_durationMs_idx" ON "Call"("serverId", "id", "outcome", "endpoint", "count", "durationMs");
