-- DropIndex
DROP INDEX "Call_serverId_id_idx";

-- CreateTable
CREATE TABLE "VersionText" (
    "serverId" TEXT COLLATE "C" NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,
    "text" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "VersionText_pkey" PRIMARY KEY ("serverId","hash")
);

-- CreateIndex
CREATE INDEX "Call_serverId_id_outcome_idx" ON "Call"("serverId", "id", "outcome");

-- AddForeignKey
ALTER TABLE "VersionText" ADD CONSTRAINT "VersionText_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server"("id") ON DELETE CASCADE ON UPDATE CASCADE;
