from rest_framework.views import APIView

from annor_web.accounts.permissions import IsAdmin


class AdminView(APIView):
    permission_classes = [IsAdmin]
