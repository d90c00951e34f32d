from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# {the dotted path of a function: the name under which its job is registered}
JOB_NAMES = {
    "annotation.campaigns.freezing.freeze_job": "campaigns.prepare_items",
    "annotation.campaigns.publishing.publish_job": "campaigns.publish",
    "annotation.demo.build.build_demo": "demo.build",
    "annotation.prolific.submissions.sync_job": "prolific.sync",
    "annotation.results.importing.import_job": "results.import_ratings",
    "assignment.counts.fitting.fit_job": "counts.fit",
    "assignment.curation.suggest.suggest_job": "curation.suggest",
    "assignment.export.exporting.export_job": "books.export",
    "assignment.profile.pictures.profile_job": "profile.pictures",
    "assignment.runs.assign.assign_job": "runs.assign",
    "retrieval.alignment.jobs.analyse": "alignment.analyse",
    "retrieval.alignment.truth.import_job": "alignment.import_truth",
    "retrieval.bank.editing.credits_job": "bank.set_credits",
    "retrieval.bank.editing.removal_job": "bank.delete_collection",
    "retrieval.bank.importing.import_job": "bank.import",
    "retrieval.books.jobs.article_job": "books.import_article",
    "retrieval.books.jobs.import_job": "books.import",
    "retrieval.books.jobs.preview_job": "books.preview",
    "retrieval.captions.checkpoints.add_job": "captions.add_checkpoint",
    "retrieval.captions.checkpoints.train_job": "captions.train",
    "retrieval.captions.importing.import_job": "captions.import",
    "retrieval.captions.sets.removal_job": "captions.delete",
    "retrieval.captions.writing.write_draft": "captions.draft",
    "retrieval.captions.writing.write_job": "captions.write",
    "retrieval.captions.writing.write_shard": "captions.write_shard",
    "retrieval.encoders.jobs.embed_job": "encoders.embed",
    "retrieval.encoders.jobs.embed_shard": "encoders.embed_shard",
    "retrieval.ranking.evaluation.evaluate_job": "ranking.evaluate",
    "retrieval.ranking.rank.rank_job": "ranking.rank",
    "retrieval.ranking.search.search": "bank.search",
    "retrieval.training.job.train": "training.train",
    "retrieval.training.trainings.checkpoint_removal_job": "training.delete_checkpoint",
    "retrieval.web.gathering.gather_job": "pictures.gather",
}


def name_jobs(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Finished jobs too, because pages look them up by name."""
    jobs = apps.get_model("enrich_site", "Job").objects
    for path, name in JOB_NAMES.items():
        jobs.filter(function=path).update(function=name)


class Migration(migrations.Migration):
    dependencies = [("enrich_site", "0005_fold_names_and_hash_tokens")]

    operations = [migrations.RunPython(name_jobs)]
