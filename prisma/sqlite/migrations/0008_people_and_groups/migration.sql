-- AlterTable
ALTER TABLE "Link" ADD COLUMN "email" TEXT;

-- AlterTable
ALTER TABLE "Server" ADD COLUMN "editors" TEXT;
ALTER TABLE "Server" ADD COLUMN "groups" TEXT;

-- AlterTable
ALTER TABLE "User" ADD COLUMN "groups" TEXT NOT NULL DEFAULT '[]';
ALTER TABLE "User" ADD COLUMN "suspended" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "User" ADD COLUMN "vouchedAt" DATETIME;
