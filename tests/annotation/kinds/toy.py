"""A kind of task from outside the package: is each picture of the bank bright or dark?"""

from pathlib import Path
from typing import ClassVar

from annotation.campaigns.forms import DraftForm
from annotation.campaigns.wording_forms import PracticeForm
from annotation.tasks.export import ExportRows, ExportTable
from annotation.tasks.items import NewItem, NewItemPicture, NewPassage, PlannedItems
from annotation.tasks.kind import TaskKind
from annotation.tasks.page import TaskPage
from retrieval.models.images import Entry


class BrightnessPage(TaskPage):
    main_question_key = "brightness"


def bright_pictures(campaign, platform_ids):
    bright = campaign.answers.filter(value="bright").order_by("item_picture__name")
    return ExportRows(["image"], bright.values_list("item_picture__name").distinct())


class Brightness(TaskKind):
    purpose = "Is the picture bright enough to print?"
    welcome_title = "Bright or dark?"
    welcome_text = "You will see pictures, one at a time."
    prolific_name = "Judge the brightness of pictures"
    prolific_description = "Say whether each picture is bright or dark."
    wording_file = Path(__file__).with_name("toy_wording.toml")
    item_noun = "picture"
    page_noun = "picture"

    draft_form = DraftForm
    practice_form = PracticeForm
    page_class = BrightnessPage
    export_tables: ClassVar = {"bright.csv": ExportTable("The pictures that someone found bright.", bright_pictures)}

    def plan_items(self, campaign, design, progress):
        items = []
        for position, entry in enumerate(Entry.objects.order_by("name")):
            passage = NewPassage(reading_order=position, key=f"p{position}", text="Look at the picture.")
            items.append(NewItem(passage, [NewItemPicture(entry.image_id, entry.name)]))
        return PlannedItems(items)
