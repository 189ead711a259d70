-- AlterTable
ALTER TABLE "EnvValue" ADD COLUMN "lock" TEXT;

-- CreateTable
CREATE TABLE "PersonalValue" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "serverId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "terms" TEXT NOT NULL,
    "termsHash" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "version" INTEGER NOT NULL DEFAULT 0,
    "renewingUntil" DATETIME,
    "refusedAt" DATETIME,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "PersonalValue_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "PersonalValue_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- AlterTable
ALTER TABLE "Server" ADD COLUMN "logPersonal" BOOLEAN NOT NULL DEFAULT false;

-- CreateIndex
CREATE INDEX "PersonalValue_serverId_idx" ON "PersonalValue"("serverId");

-- CreateIndex
CREATE UNIQUE INDEX "PersonalValue_userId_serverId_name_termsHash_key" ON "PersonalValue"("userId", "serverId", "name", "termsHash");
