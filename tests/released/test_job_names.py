"""Every job that ac424db could store still has a function that takes its arguments."""

import inspect
from importlib import import_module

import pytest

from enrich_site.jobs.registry import function_named

JOB_NAMES = import_module("enrich_site.migrations.0006_name_jobs").JOB_NAMES

# {function: (the arguments that it always stored, those that it stored sometimes)}, read from its code.
STORED = {
    "annotation.campaigns.freezing.freeze_job": ("campaign original", ""),
    "annotation.campaigns.publishing.publish_job": ("campaign", ""),
    "annotation.demo.build.build_demo": ("user_id", ""),
    "annotation.prolific.submissions.sync_job": ("campaign", ""),
    "annotation.results.importing.import_job": ("upload name user_id", ""),
    "assignment.counts.fitting.fit_job": ("", ""),
    "assignment.curation.suggest.suggest_job": ("slug", "collections caption_set quick"),
    "assignment.export.exporting.export_job": ("slug kind", ""),
    "assignment.profile.pictures.profile_job": ("slug", ""),
    "assignment.runs.assign.assign_job": ("book_id user_id plan", ""),
    "retrieval.alignment.jobs.analyse": ("kind owner parameters", ""),
    "retrieval.alignment.truth.import_job": ("upload user_id", ""),
    "retrieval.bank.editing.credits_job": ("collection_id", "author licence"),
    "retrieval.bank.editing.removal_job": ("collection_id", ""),
    "retrieval.bank.importing.import_job": ("files collection author licence user_id", ""),
    "retrieval.books.jobs.article_job": ("article preview", "slug title subject levels"),
    "retrieval.books.jobs.import_job": ("upload", "slug title subject levels"),
    "retrieval.books.jobs.preview_job": ("upload", "slug title subject"),
    "retrieval.captions.checkpoints.add_job": ("file name encoder language_model normalised", ""),
    "retrieval.captions.checkpoints.train_job": ("model_id start_id form caption_set collection_ids", ""),
    "retrieval.captions.importing.import_job": ("file name generated collection_id", ""),
    "retrieval.captions.sets.removal_job": ("name", ""),
    "retrieval.captions.writing.write_draft": ("sha256", ""),
    "retrieval.captions.writing.write_job": ("captioner name collection_id", ""),
    "retrieval.captions.writing.write_shard": ("captioner name hashes", ""),
    "retrieval.encoders.jobs.embed_job": ("collection_id", ""),
    "retrieval.encoders.jobs.embed_shard": ("encoder_id hashes", ""),
    "retrieval.ranking.evaluation.evaluate_job": ("slug methods", "encoders sample collections caption_set"),
    "retrieval.ranking.rank.rank_job": ("slug", "method count sections encoder collections caption_set"),
    "retrieval.ranking.search.search": ("text image upload collection_id licences limit", ""),
    "retrieval.training.job.train": ("training_id", ""),
    "retrieval.training.trainings.checkpoint_removal_job": ("encoder_id", ""),
    "retrieval.web.gathering.gather_job": ("book_id chapters articles language wit user_id", ""),
}


def test_the_migration_renames_exactly_these():
    assert JOB_NAMES.keys() == STORED.keys()


@pytest.mark.parametrize("old_name", STORED)
def test_a_stored_job_fits_the_function_of_today(old_name):
    always, sometimes = STORED[old_name]
    signature = inspect.signature(function_named(JOB_NAMES[old_name]))

    for names in (always, f"{always} {sometimes}"):
        arguments = dict.fromkeys(names.split())
        assert signature.bind("the progress", **arguments)
