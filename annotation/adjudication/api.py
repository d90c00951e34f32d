from itertools import islice
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.adjudication.rulings import FILTERS, PAIRS_PER_PAGE, find_pairs, pair_or_404, settle
from annotation.campaigns.api import CampaignView
from enrich_site.access import user_of
from enrich_site.api import validated


class MarkingSerializer(serializers.Serializer[Any]):
    rater = serializers.CharField()
    whole_paragraph = serializers.BooleanField(help_text="Such an answer has no vote.")
    spans = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))


class SentenceVerdictSerializer(serializers.Serializer[Any]):
    sentence = serializers.IntegerField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    raters = serializers.IntegerField(source="vote.raters")
    marked_by = serializers.IntegerField(source="vote.marked")
    matches = serializers.BooleanField(allow_null=True, help_text="Null is a tie.")
    basis = serializers.ChoiceField(["majority", "ruling", "tie"])


class AdjudicatedPairSerializer(serializers.Serializer[Any]):
    item = serializers.IntegerField(source="item.position")
    text = serializers.CharField(source="item.passage.text")
    image = serializers.CharField(source="picture.image_id")
    complete = serializers.BooleanField()
    markings = MarkingSerializer(many=True)
    verdicts = SentenceVerdictSerializer(many=True)


class PairQuerySerializer(serializers.Serializer[Any]):
    show = serializers.ChoiceField(list(FILTERS), default="ties")
    after = serializers.IntegerField(default=-1, help_text="The last `item` of the previous reply.")


class RulingSerializer(serializers.Serializer[Any]):
    sentence = serializers.IntegerField()
    matches = serializers.BooleanField(allow_null=True, help_text="Null hands it back to the majority.")


class PairView(CampaignView):
    serializer_class = AdjudicatedPairSerializer
    pagination_class = None


class PairListView(PairView):
    @extend_schema(
        operation_id="campaigns_adjudication_list",
        parameters=[PairQuerySerializer],
        responses=AdjudicatedPairSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Up to 50 answered pairs of a highlighting campaign."""
        found = find_pairs(self.campaign, **validated(PairQuerySerializer, request.query_params))
        return self.reply(list(islice(found, PAIRS_PER_PAGE)), many=True)


class PairDetailView(PairView):
    def get(self, request: Request, slug: str, item: int) -> Response:
        """Everyone's spans, and the result for each sentence."""
        return self.reply(pair_or_404(self.campaign, item))

    @extend_schema(request=RulingSerializer)
    def post(self, request: Request, slug: str, item: int) -> Response:
        """Settle one sentence."""
        ruling = validated(RulingSerializer, request.data)
        pair = pair_or_404(self.campaign, item)
        settle(self.campaign, pair, {ruling["sentence"]: ruling["matches"]}, user_of(request))
        return self.get(request, slug, item)
