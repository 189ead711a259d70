-- DropIndex
DROP INDEX "Call_serverId_id_idx";

-- CreateTable
CREATE TABLE "VersionText" (
    "serverId" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "text" TEXT NOT NULL,

    PRIMARY KEY ("serverId", "hash"),
    CONSTRAINT "VersionText_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Call_serverId_id_outcome_idx" ON "Call"("serverId", "id", "outcome");
