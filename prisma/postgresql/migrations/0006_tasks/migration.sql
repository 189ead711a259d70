-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT COLLATE "C" NOT NULL,
    "serverId" TEXT COLLATE "C" NOT NULL,
    "endpoint" TEXT COLLATE "C" NOT NULL,
    "version" INTEGER,
    "callerId" TEXT COLLATE "C" NOT NULL,
    "status" TEXT COLLATE "C" NOT NULL,
    "turn" TEXT COLLATE "C" NOT NULL,
    "runner" TEXT COLLATE "C",
    "lostRuns" INTEGER NOT NULL,
    "callIds" TEXT COLLATE "C" NOT NULL,
    "reason" TEXT COLLATE "C",
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,
    "deadline" TIMESTAMP(3) NOT NULL,
    "dueAt" TIMESTAMP(3) NOT NULL,
    "bytes" INTEGER NOT NULL,
    "facts" TEXT COLLATE "C" NOT NULL,
    "progress" TEXT COLLATE "C",
    "state" TEXT COLLATE "C" NOT NULL,
    "input" TEXT COLLATE "C",

    CONSTRAINT "Task_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Task_dueAt_idx" ON "Task"("dueAt");

-- CreateIndex
CREATE INDEX "Task_serverId_status_bytes_idx" ON "Task"("serverId", "status", "bytes");

-- CreateIndex
CREATE INDEX "Task_serverId_createdAt_idx" ON "Task"("serverId", "createdAt");

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server"("id") ON DELETE CASCADE ON UPDATE CASCADE;
