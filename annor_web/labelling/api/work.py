"""What a worker calls. Anything that is not theirs looks like something that does not exist."""

from typing import Any

from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annor_web.api.requests import user_of, validated
from annor_web.labelling import joining, leases, submissions
from annor_web.labelling.api import fields
from annor_web.labelling.api.parsing import BoundedJson
from annor_web.labelling.models import UNFINISHED, Assignment, Participant
from annor_web.library import files
from annor_web.library.api import IMAGE


class HoldingSerializer(serializers.Serializer):
    holding = serializers.ListField(
        child=serializers.IntegerField(), default=list, max_length=10, help_text="Assignments to look past."
    )


class AssignedPhotoSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    url = serializers.CharField(help_text="An upright JPEG of up to 1,920 pixels, with no metadata.")


class AssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    photo = AssignedPhotoSerializer()
    tags = serializers.ListField(child=serializers.CharField())
    add_words = serializers.BooleanField()
    proposals = fields.RegionSerializer(
        many=True, allow_null=True, help_text="Outlines to start from. Null until they are ready."
    )
    expires = serializers.DateTimeField(allow_null=True, help_text="Null once the lease has expired.")
    revision = serializers.IntegerField(help_text="Above 1 if it was sent back.")
    note = serializers.CharField(help_text="Why it was sent back.")
    draft = serializers.JSONField(allow_null=True)
    draft_version = serializers.IntegerField()


class DraftSerializer(serializers.Serializer):
    draft = fields.StoredJsonField(write_only=True, help_text="Any object. It is stored unchecked.")
    version = serializers.IntegerField(min_value=0, max_value=fields.MAX_INT - 1)


class SubmitSerializer(fields.DrawingSerializer):
    revision = serializers.IntegerField(required=False, min_value=1, max_value=fields.MAX_INT)
    seconds = serializers.FloatField(required=False, min_value=0, max_value=fields.MAX_SECONDS)
    draft_version = serializers.IntegerField(
        required=False, min_value=0, help_text="The last that you saw. 409 if a newer draft differs from this."
    )


class ReceiptSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    revision = serializers.IntegerField()
    late = serializers.BooleanField(help_text="It came after the lease expired. It counts all the same.")


class SkipSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=500)


class StandingSerializer(serializers.Serializer):
    state = serializers.ChoiceField(joining.Standing.STATES)
    done = serializers.IntegerField()
    limit = serializers.IntegerField(allow_null=True)
    code = serializers.CharField()
    redirect = serializers.CharField()


class BriefSerializer(serializers.Serializer):
    name = serializers.CharField(source="campaign.name")
    instructions = serializers.CharField(source="campaign.instructions")
    consent = serializers.CharField(source="campaign.consent")
    standing = StandingSerializer()


class WorkerView(APIView):
    permission_classes = [IsAuthenticated]
    parser_classes = [BoundedJson]

    def participant(self, campaign: int) -> Participant:
        own = Participant.objects.select_related("campaign")
        return get_object_or_404(own, campaign=campaign, user=user_of(self.request))

    def assignment(self, pk: int) -> Assignment:
        own = Assignment.objects.select_related("task", "participant__campaign")
        return get_object_or_404(own, pk=pk, participant__user=user_of(self.request))

    def unfinished(self, pk: int) -> Assignment:
        """Finished work is never shown again, so a worker's id or cookie is no key to it."""
        assignment = self.assignment(pk)
        if assignment.state not in UNFINISHED or assignment.task.photo_id is None:
            raise Http404
        return assignment


class NextView(WorkerView):
    @extend_schema(request=HoldingSerializer, responses={200: AssignmentSerializer, 204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Your unfinished assignment, or a new one. 204 if there is none: `GET …/me` says why."""
        holding = validated(HoldingSerializer, request.data)["holding"] if request.data else ()
        assignment = leases.next_assignment(self.participant(pk), holding)
        return Response(_described(assignment)) if assignment else Response(status=204)


class MeView(WorkerView):
    @extend_schema(responses=BriefSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The instructions, how far you are and, at the end, your completion code."""
        return _brief(self.participant(pk))


class ConsentView(WorkerView):
    @extend_schema(request=None, responses=BriefSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Agree to the campaign's consent text."""
        joining.record_consent(participant := self.participant(pk))
        return _brief(participant)


class AssignmentView(WorkerView):
    @extend_schema(responses=AssignmentSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """One of your unfinished assignments, with its draft."""
        return Response(_described(self.unfinished(pk)))


class PhotoView(WorkerView):
    @extend_schema(responses=IMAGE)
    def get(self, request: Request, pk: int) -> FileResponse:
        """The photo of one of your unfinished assignments."""
        if (photo := self.unfinished(pk).task.photo) is None:
            raise Http404
        headers = {"Cache-Control": "private, max-age=3600"}
        return FileResponse(files.open_file(photo, "preview"), filename="photo.jpg", headers=headers)


class DraftView(WorkerView):
    @extend_schema(request=DraftSerializer, responses={200: DraftSerializer, 409: None})
    def put(self, request: Request, pk: int) -> Response:
        """Save a draft over the `version` that you last saw, which renews the lease. 409 if there is a newer."""
        assignment, given = self.assignment(pk), validated(DraftSerializer, request.data)
        return Response({"version": submissions.save_draft(assignment, given["draft"], given["version"])})


class SubmitView(WorkerView):
    @extend_schema(request=SubmitSerializer, responses={200: ReceiptSerializer, 409: None})
    def post(self, request: Request, pk: int) -> Response:
        """Hand in regions. Safe to repeat; 409 if different ones were handed in before, or the photo was skipped."""
        stored = submissions.submit(self.assignment(pk), validated(SubmitSerializer, request.data))
        return Response({"id": stored.pk, "revision": stored.revision, "late": stored.late})


class SkipView(WorkerView):
    @extend_schema(request=SkipSerializer, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Give the photo back, with a reason. It goes to someone else."""
        submissions.skip(self.assignment(pk), validated(SkipSerializer, request.data)["reason"])
        return Response(status=204)


def _brief(participant: Participant) -> Response:
    return Response(BriefSerializer({"campaign": participant.campaign, "standing": joining.standing(participant)}).data)


def _described(assignment: Assignment) -> dict[str, Any]:
    """As `AssignmentSerializer` documents it. Building that one's fields would be a tenth of the request."""
    task, url = assignment.task, f"/api/v1/assignments/{assignment.pk}/photo"
    return {
        "id": assignment.pk,
        "photo": {"id": task.photo_id, "width": task.width, "height": task.height, "url": url},
        "tags": assignment.words or [],
        "add_words": assignment.add_words,
        "proposals": assignment.proposals,
        "expires": assignment.until,
        "revision": assignment.revision,
        "note": assignment.note,
        "draft": assignment.draft,
        "draft_version": assignment.draft_version,
    }
