-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "serverId" TEXT NOT NULL,
    "endpoint" TEXT NOT NULL,
    "version" INTEGER,
    "callerId" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "turn" TEXT NOT NULL,
    "runner" TEXT,
    "lostRuns" INTEGER NOT NULL,
    "callIds" TEXT NOT NULL,
    "reason" TEXT,
    "createdAt" DATETIME NOT NULL,
    "updatedAt" DATETIME NOT NULL,
    "deadline" DATETIME NOT NULL,
    "dueAt" DATETIME NOT NULL,
    "bytes" INTEGER NOT NULL,
    "facts" TEXT NOT NULL,
    "progress" TEXT,
    "state" TEXT NOT NULL,
    "input" TEXT,
    CONSTRAINT "Task_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "Task_dueAt_idx" ON "Task"("dueAt");

-- CreateIndex
CREATE INDEX "Task_serverId_status_bytes_idx" ON "Task"("serverId", "status", "bytes");

-- CreateIndex
CREATE INDEX "Task_serverId_createdAt_idx" ON "Task"("serverId", "createdAt");
