-- DropIndex
DROP INDEX "Call_serverId_id_outcome_idx";

-- AlterTable
ALTER TABLE "Call" ADD COLUMN     "cause" TEXT COLLATE "C",
ADD COLUMN     "count" INTEGER NOT NULL DEFAULT 1;

-- AlterTable
ALTER TABLE "Server" ADD COLUMN     "formerNames" TEXT COLLATE "C" NOT NULL DEFAULT '[]',
ADD COLUMN     "itemRenames" TEXT COLLATE "C" NOT NULL DEFAULT '[]';

-- CreateTable
CREATE TABLE "AlertUrl" (
    "serverId" TEXT COLLATE "C" NOT NULL,
    "sealed" TEXT COLLATE "C" NOT NULL,
    "host" TEXT COLLATE "C" NOT NULL,
    "approved" BOOLEAN NOT NULL,
    "lastSentAt" TIMESTAMP(3),
    "lastFault" TEXT COLLATE "C",

    CONSTRAINT "AlertUrl_pkey" PRIMARY KEY ("serverId")
);

-- CreateTable
CREATE TABLE "Outage" (
    "serverId" TEXT COLLATE "C" NOT NULL,
    "tool" TEXT COLLATE "C" NOT NULL,
    "since" TIMESTAMP(3) NOT NULL,
    "endedAt" TIMESTAMP(3),

    CONSTRAINT "Outage_pkey" PRIMARY KEY ("serverId","tool")
);

-- CreateTable
CREATE TABLE "Alert" (
    "id" TEXT COLLATE "C" NOT NULL,
    "serverId" TEXT COLLATE "C" NOT NULL,
    "text" TEXT COLLATE "C" NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "dueAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Call_serverId_id_outcome_endpoint_count_durationMs_idx" ON "Call"("serverId", "id", "outcome", "endpoint", "count", "durationMs");

-- AddForeignKey
ALTER TABLE "AlertUrl" ADD CONSTRAINT "AlertUrl_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Outage" ADD CONSTRAINT "Outage_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Alert" ADD CONSTRAINT "Alert_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server"("id") ON DELETE CASCADE ON UPDATE CASCADE;
