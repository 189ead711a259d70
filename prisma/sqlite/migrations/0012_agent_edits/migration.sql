-- AlterTable
ALTER TABLE "DraftUndo" ADD COLUMN "agent" TEXT;
